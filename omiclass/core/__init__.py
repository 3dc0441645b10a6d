"""What several parts of omiclass need: samples, their groups and scales, and parallel jobs."""
