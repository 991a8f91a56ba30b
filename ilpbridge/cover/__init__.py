"""Which examples a clause covers: answer tables, kernels and the Prolog route."""
