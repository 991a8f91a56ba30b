"""SWI-Prolog and clingo. No other package imports pyswip or clingo."""
