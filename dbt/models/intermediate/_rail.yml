models:
  - name: int_train_routes
    description: The stops, with dates mended after midnight and reused run ids told apart.

  - name: int_train_stops
    description: The stops in running order, with the reports that were in by the run's moment.
