site_name: omiclass
theme:
  name: material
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
  - choosing.md
  - from-r.md
  - Methods: [ccm.md, lps.md, self-training.md, mpda.md, ppc.md, ppc-steps.md, phenotypes.md, evaluation.md]
  - Your data: [files.md, command-line.md]
  - Evidence: [differences.md, parity.md, performance.md]
  - Reference:
      - reference/omiclass.md
      - reference/ccm_py.md
      - reference/lps_py.md
      - reference/mpda_py.md
      - reference/ppc_py.md
  - code-map.md
