"""Start a project, or add a kit to one: what `harness init` and `harness compare` build on."""
