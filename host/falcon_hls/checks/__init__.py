"""Each core's jobs with their right answers, and the campaigns that run them."""
