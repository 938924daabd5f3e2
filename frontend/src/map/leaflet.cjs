// django-leaflet puts Leaflet on the page. This hands the same one to whatever imports "leaflet".
module.exports = window.L;
