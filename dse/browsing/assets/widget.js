// Joins the browser to its Jupyter widget.

export default {
  render({ model, el }) {
    const browser = createBrowser(el, model.get("data"), model.get("state"), (state) => {
      model.set("state", state);
      model.save_changes();
    });
    const showDetails = () => browser.showDetails(model.get("details"));
    model.on("change:details", showDetails);
    showDetails();
    return browser.close;
  },
};
