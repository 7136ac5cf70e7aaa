"""Pictures, as SVG that needs no script or font file."""
