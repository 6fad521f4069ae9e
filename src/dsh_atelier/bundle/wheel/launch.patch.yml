# The launcher's overlay for DSH as it ships on PyPI.
# The preloads hang on this row because they must run before it is imported; a row of their own is too late.
- id: workspace-controller
  disabled: !!js "(process.getBuiltinModule('node:module').createRequire(process.env.DSH_ATELIER_PRELOAD)(process.env.DSH_ATELIER_PRELOAD), false)"
# Needs a download that the wheel leaves out.
- id: office-to-pdf
  disabled: true
