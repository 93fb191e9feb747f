"""Denoising autoencoders, direct and encoded (section C, Figs. S4 and S5)."""
