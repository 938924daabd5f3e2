"""Detection by stacked pixel classifiers: an SVM, a forest and a network into boosted trees."""
