"""A build and print pair for each family of custom syntax in the grammar."""
