"""What vectors of meaning tell about a dataset: wrong labels, neighbours, outliers and a map."""
