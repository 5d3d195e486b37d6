"""Further blocks of 16 features, computed only for systems that read them."""
