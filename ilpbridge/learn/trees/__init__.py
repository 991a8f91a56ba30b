"""First-order decision trees. `grow.Grower` grows them, and `method.learn_tree` is the method."""
