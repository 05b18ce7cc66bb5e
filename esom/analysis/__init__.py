"""What a trained map says about data: bestmatches, heights, quality, classes."""
