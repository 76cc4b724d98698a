"""The Alexa channel: a thin adapter between Amazon's requests and the interview."""
