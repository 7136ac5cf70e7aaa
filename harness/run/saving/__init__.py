"""An arm as a folder that needs no project and no data. `serving.folder` opens one."""
