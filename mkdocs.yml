site_name: omiclass
theme:
  font: false
  features: [content.code.copy, navigation.sections]
validation:
  omitted_files: warn
  anchors: warn
markdown_extensions:
  - tables
  - pymdownx.superfences
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            docstring_style: numpy
            docstring_section_style: list
            docstring_options: {warnings: false}
            filters: ["!^_"]
            inherited_members: true
            show_bases: false
            show_root_toc_entry: false
            show_source: false
nav:
  - index.md
  - Carry over an R script:
      [from-r.md, ccm.md, lps.md, self-training.md, mpda.md, ppc.md, ppc-steps.md, r-objects.md]
  - Check against R: [checking.md, differences.md, parity.md]
  - Classify your samples:
      [tutorial.md, accuracy.md, estimators.md, evaluation.md, models.md, panels.md, spectra.md, phenotypes.md,
       files.md, command-line.md]
  - performance.md
  - Reference:
      - reference/omiclass.md
      - reference/ccm_py.md
      - reference/lps_py.md
      - reference/mpda_py.md
      - reference/ppc_py.md
  - code-map.md
