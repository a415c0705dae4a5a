"""The toolbox: the known result reproduced, and what each method gains and costs."""
