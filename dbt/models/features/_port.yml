models:
  - name: connection_features
    description: >
      One row per import box that is booked on a train, with that train's departure from the site.
      If there is any, the last year's other imports follow, to teach how long a release takes.
