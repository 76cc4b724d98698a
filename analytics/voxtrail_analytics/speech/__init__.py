"""From a recording to words and features.

`audio` decodes files, `analyzer` runs the models, `analysis` holds what goes in and comes out,
and `voice` speaks. Of these only `analyzer` imports torch.
"""
