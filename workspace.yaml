# For `dagster dev` in the checkout. QUAYLINE_SITE names the site.
load_from:
  - python_module:
      module_name: dagster_project.code_location
      location_name: quayline
