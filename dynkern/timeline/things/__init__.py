"""Is there a thing: something that changes the texture, holds together, lasts and travels?"""
