"""The steps that every sample takes, each with its fitted state. Start at `fitted`."""
