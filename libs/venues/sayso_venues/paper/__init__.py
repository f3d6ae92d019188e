"""A broker that fills orders against any market data and keeps its books in SQL."""
