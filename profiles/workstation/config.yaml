# One machine. Set its memory and number of GPUs here, or with --resources.
cores: all
resources:
  mem_mb: 16000
  gpu: 1
retries: 1
keep-going: true
