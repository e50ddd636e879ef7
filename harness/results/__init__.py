"""From stored predictions to the tables that pages show."""
