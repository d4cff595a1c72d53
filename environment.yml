# From a checkout: conda env create -f environment.yml
name: traitscope
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - bokeh>=3.9,<4
  - charset-normalizer>=3.4
  - dask
  - defusedxml
  - holoviews>=1.23,<2
  - jinja2>=3.1
  - jupyterlab
  - lazy-loader>=0.4
  - linkify-it-py<3
  - matplotlib-base>=3.9
  - numba>=0.61
  - numpy>=2.0
  - openpyxl>=3.1
  - pandas>=2.2
  - panel>=1.9.6,<1.10
  - param>=2.6
  - scipy>=1.14
  - tqdm>=4.66
  - pip
  - pip:
      - . # traitscope, and those of its dependencies that are not listed above
