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
  - jinja2>=3.1
  - jupyterlab
  - lazy-loader>=0.4
  - matplotlib-base>=3.9
  - numba>=0.61
  - numpy>=2.0
  - openpyxl>=3.1,<3.2
  - pandas>=2.2
  - psutil>=5.9
  - scipy>=1.14
  - tqdm>=4.66
  - pip
  - pip:
      - . # traitscope, with DendroPy and the HoloViz packages in the versions that it needs
