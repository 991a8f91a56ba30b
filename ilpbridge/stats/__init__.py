"""Statistics of predictions. Knows no learner."""
