models:
  - name: coding_texts
    description: >
      The cargo and owner texts that need a code. One row per text and code declared with it on
      some `boxes`, and one per example, where a higher `example_number` is newer.
