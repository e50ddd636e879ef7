"""What is known of the samples: their outcome, patient and study."""
