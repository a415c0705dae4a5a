"""Labels for whole items: one each, or several."""
