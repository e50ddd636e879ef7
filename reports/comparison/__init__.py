"""The report on a comparison of methods. Each module words one of its sections."""
