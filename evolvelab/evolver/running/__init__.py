"""A run at work: started or reopened, kept within its caps, and always left resumable."""
