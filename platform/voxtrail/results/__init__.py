"""What is computed from sessions: transcripts, scores, change, estimates and saliency."""
