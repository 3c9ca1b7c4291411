models:
  - name: fct_container_visits
    description: One row per visit of a box to the yard, whether announced, under way or over.
    columns:
      - name: visit_id
        description: >
          The box and the time of its manifest or its arrival, whichever was received first.
          Later reports and corrections leave it as it is.
      - {name: container_number, description: "The box's number, in capitals and without spaces."}
      - name: state
        description: >
          announced (on a manifest), IN (in the yard), CR (released by customs), CP (pick-up
          advised), OUT (gone), or lost: a box that never came, or whose leaving was never reported.
      - name: category
        description: >
          import, export, transhipment or domestic. Where no report says: export if it came by the
          gate, transhipment if it goes on by sea, else import.
      - {name: is_empty, description: Whether it arrived empty; false where no report says.}
      - name: counts_for_dwell
        description: Whether it is a full import that was discharged here, or is announced.
      - {name: in_day, description: The site's local day of arrival.}
      - {name: announced_at, description: When its first manifest was sent.}
      - {name: in_at, description: When it was discharged or came in by the gate; null if not reported.}
      - {name: customs_released_at, description: "The first release by customs, which may precede discharge."}
      - {name: pickup_advised_at, description: When a haulier first advised the pick-up.}
      - {name: out_at, description: When it left by the gate or was loaded; null until it has.}
      - {name: due_at, description: "The end of free time or of the release order, as last sent."}
      - name: dwell_hours
        description: Hours from discharge to leaving. Null until then, and unless counts_for_dwell.
      - {name: stay_hours, description: "Hours from arrival to leaving, for a box of any kind."}
      - {name: call_id, description: "The call that brings it, in fct_vessel_calls."}
      - {name: vessel_name, description: "The ship, as the messages name it."}
      - {name: voyage, description: The carrier's number for the voyage.}
      - {name: carrier, description: "The box's operator, or else the ship's."}
      - {name: iso_type, description: Its ISO 6346 size and type.}
      - {name: size_ft, description: Its length.}
      - {name: is_reefer, description: Whether its type is refrigerated.}
      - {name: weight_kg, description: Its gross weight.}
      - {name: origin_country, description: "The goods' country of origin, or else that of loading."}
      - {name: bill_of_lading, description: "Its bill, or several with spaces between."}
      - {name: owner_text, description: "The consignee as written or, if to order, the notify party."}
      - {name: cargo_text, description: The goods as written.}
      - {name: hs_code, description: "The goods' HS code, where one was declared."}
      - {name: run_id, description: The train that it leaves on.}

  - name: fct_container_events
    description: >
      One row per box, event and time that stands: repeats are merged, and what was replaced or
      cancelled is left out.
    columns:
      - name: container_number
        description: The box; null if the event names a bill whose boxes are not known yet.
      - name: event
        description: >
          IN (discharged), CR (released by customs), CP (pick-up advised), OUT (gate-out), LOAD,
          GATE_IN, or DUE (the end of free time).
      - {name: occurred_at, description: "When it happened or, for DUE, will."}
      - {name: visit_id, description: Its visit in fct_container_visits; null if it has none here.}
      - {name: is_here, description: False for an event at another port or at a depot.}
      - {name: location, description: "Where it happened, as a UN/LOCODE where one was given."}
      - {name: bill_of_lading, description: "The bills that it names, with spaces between."}
      - {name: category, description: "import, export, transhipment or domestic, if it says."}
      - {name: is_empty, description: "Whether the box was empty, if it says."}
      - {name: iso_type, description: "The box's ISO 6346 size and type, if it says."}
      - {name: sender, description: Who sent the interchange.}
      - {name: message_type, description: "Such as COARRI, 315 or DCSA; null for a table's row."}
      - {name: code, description: The sender's code that was read as this event.}
      - {name: message_function, description: "original, replace or duplicate, if it says."}
      - {name: sent_at, description: When the message was written.}
      - {name: feed, description: edi or containers.}
      - {name: delivery, description: "The feed's delivery that brought it, in fct_ingested_files."}
