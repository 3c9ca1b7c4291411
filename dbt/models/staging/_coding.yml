models:
  - name: stg_code_examples
    description: The newest example for each kind and text.
