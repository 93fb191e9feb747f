# What jobs need under `snakemake --sdm conda`. Snakemake moves this file, so the pins are inline;
# a test keeps them equal to requirements.txt. pip supplies the versions that conda-forge lacks.
# PyTorch comes from pip too: on a login node with no GPU driver, conda would pick its CPU build.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - jinja2=3.1.6
  - matplotlib-base=3.11.2
  - numpy=2.4.6
  - pip
  - pooch=1.9.0
  - scikit-learn=1.9.1
  - scipy=1.17.1
  - pip:
      - charset-normalizer==3.5.3
      - h5py==3.16.0
      - llvmlite==0.50.0
      - mlxtend==0.25.0
      - numba==0.68.1
      - pandas==3.1.2
      - pillow==13.0.0
      - psutil==7.2.2
      - pyarrow==27.0.0
      - pydantic==2.14.4
      - pynwb==4.2.0
      - pypdf==7.4.2
      - python-calamine==0.11.0
      - safetensors==0.8.0
      - seaborn==0.13.2
      - threadpoolctl==3.8.0
      - torch==2.13.0
      - tqdm==4.70.2
