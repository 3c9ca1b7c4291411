models:
  - name: dim_cargo_codes
    description: >
      One row per distinct cargo text, as written on a box or in `code_examples`, with its place in
      the Harmonized System.
    columns:
      - &text
        name: text
        description: The text as written. Texts that differ in case or spacing share a code.
        data_tests: [unique, not_null]
      - &code
        name: code
        description: The finest of the three levels that is known; null if none is.
      - {name: level_1, description: "The chapter: two digits."}
      - {name: level_2, description: "The heading: four digits."}
      - {name: level_3, description: "The subheading: six digits."}
      - &title_1 {name: level_1_title, description: The first level's title in the nomenclature.}
      - &title_2 {name: level_2_title, description: The second level's title.}
      - &title_3 {name: level_3_title, description: The third level's title.}
      - &scheme {name: scheme, description: The nomenclature and its edition.}
      - &validity
        name: validity
        description: >
          valid; insufficient, where the code is partial, a best guess or missing; or invalid, where
          the text names nothing.
      - &reason {name: reason, description: "Why the text has this code, or none."}
      - &source
        name: source
        description: >
          example (in `code_examples`), declared (on its boxes), written (in the text), similar
          (a labelled text has the same words), rule (it names nothing to code), gemini or local.
      - &confidence
        name: confidence
        description: The local coder's, from 0 to 1. It ranks answers and is not a probability.
      - &boxes {name: boxes, description: How many boxes carry the text.}

  - name: dim_owner_codes
    description: >
      One row per distinct owner text, as written on a box or in `code_examples`, with its industry
      in the site's scheme.
    columns:
      - *text
      - *code
      - {name: level_1, description: "The section's letter or, in NAICS, the sector."}
      - {name: level_2, description: "The division: two digits. In NAICS, the subsector: three."}
      - {name: level_3, description: "The group: three digits. In NAICS, four."}
      - *title_1
      - *title_2
      - *title_3
      - {name: size, description: "SME, Mid or Large, where an example or Gemini says so."}
      - *scheme
      - *validity
      - *reason
      - *source
      - *confidence
      - *boxes

  - name: fct_coding_runs
    description: One row per run and kind of text, for the runs that had something to code.
    columns:
      - {name: ran_at, description: When the coding ended.}
      - {name: kind, description: cargo or owner.}
      - {name: coder, description: "The coder that the settings named: local or gemini."}
      - {name: texts, description: The site's distinct texts of this kind.}
      - {name: new_texts, description: Those that the run before did not have.}
      - {name: new_boxes, description: Boxes with such a text that the run before did not have.}
      - {name: coded_locally, description: Texts that the local coder answered.}
      - {name: coded_by_gemini, description: Texts that Gemini answered.}
      - {name: unanswered, description: Texts that still await Gemini.}
      - {name: requests, description: "Requests to Gemini, not counting retries."}
      - {name: searches, description: Google searches that it made.}
      - {name: input_tokens, description: Tokens that it read.}
      - {name: output_tokens, description: Tokens that it wrote or thought.}
      - {name: cost_usd, description: What that costs at the prices in the settings.}
      - {name: bank_hit_rate, description: The share of the new boxes for which no coder was asked.}
      - name: consistency_level_1
        description: >
          Over texts that Gemini was asked several times, the mean share of a text's answers that
          equal its commonest answer at the first level.
      - {name: consistency_level_2, description: The same at the second level.}
      - {name: consistency_level_3, description: The same at the third level.}
