"""The experiments of the paper on developmental priors."""
