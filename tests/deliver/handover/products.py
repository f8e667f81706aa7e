"""A core's drivers without the export's checks, which take minutes."""

from dse.config import load_config
from dse.deliver.handover.c_driver import c_driver_files
from dse.deliver.handover.product import Product
from dse.deliver.handover.python_driver import python_driver_files
from dse.designs import Instance, Space, render
from dse.verify.kernels import oracle_for
from tests.deliver.handover.drivers import build_c_driver


def product_of(design, param_set, **settings):
    instance = Instance(load_config(design).design, param_set, settings)
    kernel = render(instance, Space(instance, "all").variant())
    return Product(param_set, kernel, kernel.service, oracle_for(instance, "all"))


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def write_drivers(product, folder):
    write_files(folder, c_driver_files(product) | python_driver_files(product))
    build_c_driver(folder)
