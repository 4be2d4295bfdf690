CFLAGS = -O2

cooling: cooling.o diffuse.o mean.o
