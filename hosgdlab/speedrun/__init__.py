"""The speedrun of lesson 14.

`workloads` says what is trained, and `training` trains it with an entry's solver and hands out the
weights. `losses` measures those in NumPy, `scoring` turns losses into a score against the
`baseline`, and `trial` is what a student calls. Only `training` and `baseline` load Keras.
"""
