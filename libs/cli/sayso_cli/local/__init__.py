"""`sayso up`: all of Sayso on one machine."""
