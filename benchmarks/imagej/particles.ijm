// Finds the objects of the current image. The settings are variables, set in lines that are put before these.
if (channel == "saturation") {
    run("HSB Stack");
    run("Duplicate...", "duplicate range=2-2 channels=2");
}
if (channel == "red") setRGBWeights(1, 0, 0);
if (channel == "green") setRGBWeights(0, 1, 0);
if (channel == "blue") setRGBWeights(0, 0, 1);
if (bitDepth() != 8) run("8-bit");
setRGBWeights(1 / 3, 1 / 3, 1 / 3);

if (blur > 0) run("Gaussian Blur...", "sigma=" + blur);
if (objects == "dark") run("Invert");
if (objects == "edged") run("Find Edges");
if (background > 0) run("Subtract Background...", "rolling=" + background);

if (isNaN(parseFloat(threshold))) setAutoThreshold(threshold + " dark");
else setThreshold(parseFloat(threshold), 255);
setOption("BlackBackground", true);
run("Convert to Mask");

if (closing > 0) {
    run("Maximum...", "radius=" + closing);
    run("Minimum...", "radius=" + closing);
}
if (fill_holes) run("Fill Holes");
if (opening > 0) {
    run("Minimum...", "radius=" + opening);
    run("Maximum...", "radius=" + opening);
}
if (watershed) run("Watershed");

run("Set Measurements...", "area bounding shape redirect=None decimal=6");
setThreshold(128, 255);
limits = "size=" + least_area + "-" + most_area + " pixel circularity=" + least_circularity + "-1.00";
if (outlines) limits = limits + " show=[Count Masks]";
run("Analyze Particles...", limits + " clear");
