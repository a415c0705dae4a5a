"""Every rule, a module per subject. Pages, API and commands all call these."""
