"""What the four ports and omiclass stand on: R's `semantics`, and shared `plumbing`. Not public."""

import sys

from rbase_py.plumbing.stored import OldModules

sys.meta_path.append(OldModules())
