"""Apart from the models, so that the skill's package can be written without a database."""

# What participants call the skill, after "Alexa, open".
INVOCATION = "vox trail"
