"""What figures and findings call each way of making a network's weights."""

ENCODINGS = {"direct": "direct", "random_basis": "random basis", "gem": "GEM", "sgem": "S-GEM"}
