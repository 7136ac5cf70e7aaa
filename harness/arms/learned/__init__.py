"""How the trained floors learn, and how a fit is kept."""
