"""What structure do biological constraints put into a neural network?"""
