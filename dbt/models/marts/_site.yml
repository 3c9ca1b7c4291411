models:
  - name: dim_site
    description: One row, for the site and the run that this warehouse comes from.
    columns:
      - {name: site_name, description: The port's name.}
      - {name: timezone, description: The zone of the marts' days.}
      - {name: country, description: The country whose holidays apply.}
      - {name: unlocode, description: The port's UN/LOCODE.}
      - {name: as_of, description: The moment that the marts describe.}
      - {name: is_replay, description: Whether that moment was given with --as-of.}
      - {name: is_simulated, description: '{{ doc("is_simulated") }}'}

  - name: fct_ingested_files
    description: One row per delivery, which is one content of one file in the inbox.
    data_tests:
      - one_row_per:
          name: one_row_per_delivery
          arguments:
            columns: [feed, delivery]
    columns:
      - {name: feed, description: "The feed, which is also its folder in the inbox."}
      - {name: delivery, description: "Its number within the feed, in order of arrival."}
      - {name: file, description: Its path within the feed's folder.}
      - {name: status, description: "accepted, refused, duplicate or withdrawn."}
      - {name: rows_read, description: Rows accepted plus rows rejected.}
      - {name: rows_accepted, description: "Rows stored, including any that newer ones replace."}
      - {name: rows_rejected, description: Rows listed in fct_rejected_rows.}
      - {name: reason, description: Why the current settings cannot read the file.}
      - {name: notes, description: What the reader skipped or assumed.}
      - {name: received_at, description: When Quayline first saw this content.}
      - {name: read_at, description: When it was last read; changed settings read it again.}
      - {name: is_in_inbox, description: Whether the inbox still holds this content.}
      - {name: size_bytes, description: The file's size.}
      - {name: sha256, description: "Its digest, which names its copy in store/deliveries."}

  - name: fct_rejected_rows
    description: One row per bad row of an accepted delivery.
    columns:
      - {name: feed, description: The feed.}
      - {name: delivery, description: The delivery in fct_ingested_files.}
      - {name: file, description: The file's path within the feed's folder.}
      - {name: part, description: "The sheet or zipped file, where there are several."}
      - {name: row_number, description: "The row as a spreadsheet counts it, header included."}
      - {name: reason, description: The first thing wrong with it.}
      - {name: cells, description: "Its cells as JSON, or the line itself if it has no shape."}
