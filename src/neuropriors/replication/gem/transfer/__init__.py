"""Does a first layer learned on one task serve another (section B, Fig. S2c-e)?"""
