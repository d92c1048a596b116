channels:
  - conda-forge
dependencies:
  - python>=3.11.4,<3.12
